# Twenty classes: MNIST without the glyphs on the rune board, and rendered seven-segment digits.
defaults:
  - mnist@handwriting
  - _self_
_target_: digits.dataset.MixedDigits
skip_rows: 1102      # MNIST's first training rows, which the board shows
segments: 40000      # rendered training digits; validation and test get them in the same proportion
photographed: 22000  # further training copies of the handwriting, through a simulated camera
extra_dir: null      # your own crops, in folders named hand_0 ... segment_9
extra_repeats: 10    # how often an epoch shows each of them
limit: null          # at most this many crops in each split
