# All 70,000 MNIST digits (LeCun, Cortes and Burges).
_target_: rawsense.data.images.IdxSet
limit: null
folder: mnist
url: https://storage.googleapis.com/cvdf-datasets/mnist/
md5:
  - f68b3c2dcbeaaa9fbdd348bbdeb94873
  - d53e105ee54ea40749a09fcbcd1e9432
  - 9fb629c4189551a2d022fa330f9573f3
  - ec29112dd5afa0611ce80d1b7f02629c
