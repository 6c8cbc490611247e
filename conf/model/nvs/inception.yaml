# @package model
# The paper's comparison on 30 ms count images, with Keras's InceptionV3 for its V4.
defaults: [/model/nvs/_counts@_here_, _self_]
application: inception
