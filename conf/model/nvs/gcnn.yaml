# @package model
# G-CNN as published: spline convolutions on a radius graph of 30 ms of events.
defaults: [/model/nvs/_graph@_here_, _self_]
