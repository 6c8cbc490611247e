# @package table
_target_: spc.tables.Motion
title: The paper's method and ours, against speed
note: >-
  Both show 30 pictures a cycle. Every window whose object is within 12 pixels of the middle is scored. Missed, unsure
  and extra objects count as wrong. The paper's column was measured on its real rig, on windows above its threshold.
seeds: [0]
speeds: [0, 1.364, 2.450, 4.926, 10, 15, 20]
objects: 5050        # their spacing is uneven; this lets at least 5,000 pass
ablation_speeds: [1.364, 4.926, 20]
ablation_epochs: 20  # for the rows that need a training of their own
