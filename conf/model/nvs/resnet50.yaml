# @package model
# The paper's comparison: ResNet50 on 30 ms count images.
defaults: [nvs/_counts, _self_]
application: resnet50
