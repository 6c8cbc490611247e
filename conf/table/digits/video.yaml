# @package table
# Whole boards: how many are right, frames a second, and activations a minute.
_target_: digits.tables.VideoTable
title: Rune boards in pictures and video
note: >-
  A board is right if all fourteen digits are, and a blank one if it gives no reading. Every network uses our locator.
  The paper reports 29.4 frames a second at 800 x 600, and 5.12 activations a minute.
  The simulated video's frame rate includes drawing it.
networks: [compact, paper]
seeds: [0]
