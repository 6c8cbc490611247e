# @package model
# RG-CNN as published: residual spline convolutions on a radius graph of 30 ms of events.
defaults: [nvs/_graph, _self_]
residual: true
