# @package model
# The paper's comparison: VGG19 on 30 ms count images.
defaults: [/model/nvs/_counts@_here_, _self_]
application: vgg19
