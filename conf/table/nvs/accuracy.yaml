# @package table
# Accuracy of the event networks, beside the paper's. model= and dataset= take lists.
_target_: nvs.tables.Accuracy
title: Event cameras, top-1 accuracy
note: The paper's figures are second-hand, and from the whole data sets. Those that no source confirms are marked or left out.
seeds: [0]
models: [nvs/gcnn, nvs/rgcnn, nvs/compact]  # also nvs/{gcn,cheb,monet,gin,vgg19,inception,resnet50}
datasets: [mnist_5k]
paper:
  n_mnist: {nvs/rgcnn: 0.990}
  mnist_dvs: {nvs/rgcnn: 0.986}
  n_caltech101: {HATS: 0.642, nvs/resnet50: 0.637, nvs/gcnn: 0.630, nvs/rgcnn: 0.657}
  cifar10_dvs: {nvs/rgcnn: 0.540}
  n_cars: {HOTS: 0.624, Gabor-SNN: 0.789, HATS: 0.902, H-First (unverified): 0.561, nvs/rgcnn: 0.914}
  asl_dvs: {nvs/rgcnn: 0.901}
