# @package model
# The paper's comparison: VGG19 on 30 ms count images.
defaults: [nvs/_counts, _self_]
application: vgg19
