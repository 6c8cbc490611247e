# 6,000 real single-pixel readings of digits (Thomas, Kumar and Huang 2023), in blocks 0, 1 and 2.
_target_: spc.readings.ThomasReadings
test_group: 2
