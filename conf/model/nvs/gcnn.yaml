# @package model
# G-CNN as published: spline convolutions on a radius graph of 30 ms of events.
defaults: [nvs/_graph, _self_]
