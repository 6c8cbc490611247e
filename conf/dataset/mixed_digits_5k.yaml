# mixed_digits from the 5,000 MNIST digits that ship with rawsense, which may include the board's glyphs.
defaults:
  - mnist_5k@handwriting
  - _self_
_target_: digits.dataset.MixedDigits
skip_rows: 0
segments: 7000       # rendered training digits; validation and test get them in the same proportion
photographed: 5000   # further training copies of the handwriting, through a simulated camera
extra_dir: null      # your own crops, in folders named hand_0 ... segment_9
extra_repeats: 10    # how often an epoch shows each of them
limit: null          # at most this many crops in each split
