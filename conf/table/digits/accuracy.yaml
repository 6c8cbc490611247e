# @package table
# Each method on the test set and on the real crops, with its time for one digit.
_target_: digits.tables.AccuracyTable
title: Handwritten and seven-segment digits
note: >-
  The test set counts the right one of twenty classes, and real crops the right digit.
  The paper's network takes 2.142 ms a digit on its GTX 960M, and its AlexNet 7.443 ms.
methods: [compact, paper, lenet, alexnet, hog_svm, hog_knn]
seeds: [0]
