# @package table
# The paper's three plates beside Lin's five, and ours.
_target_: odnn.tables.Compare
title: Diffractive networks compared
models: [odnn/lin, odnn/paper, odnn/cross_entropy, odnn/differential]
seeds: [0]
