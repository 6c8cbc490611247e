# @package model
# What all digit models share.
brings: {dataset: mixed_digits_5k, hardware: board_sim}
reader:
  unique: true         # the cells hold 1 to 9 once each, and the password has no 0 and no digit twice
  min_confidence: 0.6  # below this, a grid or a password gives no reading
  votes: 3             # frames that must agree before a video's board state is reported
  annotate: false      # write annotated.mp4
