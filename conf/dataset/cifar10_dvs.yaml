# CIFAR10-DVS (Li et al. 2017): CIFAR-10 pictures that move on a screen before a DVS128.
defaults: [_event_set, _self_]
folder: cifar10_dvs
pattern: cifar10_(?P<label>[a-z]+)_\d+\.aedat4?
example: airplane/cifar10_airplane_0.aedat
total: 10000
sensor: [128, 128]
symmetries: [x, y]  # as in the code of the RG-CNN authors
archives:
  airplane: {url: "https://ndownloader.figshare.com/files/7712788", checksum: "md5:0afd5c4bf9ae06af762a77b180354fdd"}
  automobile: {url: "https://ndownloader.figshare.com/files/7712791", checksum: "md5:8438dfeba3bc970c94962d995b1b9bdd"}
  bird: {url: "https://ndownloader.figshare.com/files/7712794", checksum: "md5:a9c207c91c55b9dc2002dc21c684d785"}
  cat: {url: "https://ndownloader.figshare.com/files/7712812", checksum: "md5:52c63c677c2b15fa5146a8daf4d56687"}
  deer: {url: "https://ndownloader.figshare.com/files/7712815", checksum: "md5:b6bf21f6c04d21ba4e23fc3e36c8a4a3"}
  dog: {url: "https://ndownloader.figshare.com/files/7712818", checksum: "md5:f379ebdf6703d16e0a690782e62639c3"}
  frog: {url: "https://ndownloader.figshare.com/files/7712842", checksum: "md5:cad6ed91214b1c7388a5f6ee56d08803"}
  horse: {url: "https://ndownloader.figshare.com/files/7712851", checksum: "md5:e7cbbf77bec584ffbf913f00e682782a"}
  ship: {url: "https://ndownloader.figshare.com/files/7712836", checksum: "md5:41c7bd7d6b251be82557c6cce9a7d5c9"}
  truck: {url: "https://ndownloader.figshare.com/files/7712839", checksum: "md5:89f3922fd147d9aeff89e76a2b0b70a7"}
