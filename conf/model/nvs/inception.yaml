# @package model
# The paper's comparison on 30 ms count images, with Keras's InceptionV3 for its V4.
defaults: [nvs/_counts, _self_]
application: inception
