# @package table
# Accuracy against SNR, beside the likelihood-ratio detector that knows the frequencies.
_target_: lofar.tables.Snr
title: LOFAR, accuracy against SNR
note: Each network is trained at the SNR that it is tested at.
seeds: [0]
models: [lofar/paper, lofar/plain, lofar/tuned, likelihood_ratio]
snrs: [-27, -25, -22, -20]   # dB
