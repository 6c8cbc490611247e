# A few minutes, offline: the single-pixel paper's two tables and a short run of ours.
_target_: spc.tables.Quick
title: "Quick preset: single-pixel classification"
note: >-
  This is a quick preset. On the default data it learns from 3,500 digits where the paper had 60,000, so its figures are
  lower. For the full tables, add dataset=mnist to table=spc/kernels, spc/speed or spc/motion. Our rig is simulated; the
  paper's speed figures were measured on a real one.
seeds: [0]
kernels: [5, 10, 15, 20, 25, 30]
speeds: [1.364, 2.450, 4.926]
objects: 300
motion_epochs: 60
