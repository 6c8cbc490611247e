# @package model
# Our network on the DEMON spectrum: the shaft and blade rates in the envelope of the cavitation noise.
defaults: [/model/lofar/tuned@_here_, _self_]
brings: {dataset: ship_noise, hardware: sonar_sim}
lofar: {frame: 4.0, hop: 1.0, band: [0.5, 56], integration: 10.0, demon: [100, 1100]}
