# @package table
_target_: spc.readings.ReadingsTable
title: Real single-pixel readings, one block held out
seeds: [0]
test_groups: [0, 1, 2]
