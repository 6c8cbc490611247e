# 5,000 real MNIST digits that ship with rawsense.
_target_: rawsense.data.images.Mnist5k
limit: null
