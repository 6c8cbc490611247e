# Your own pictures: dataset.path=FOLDER, with one folder for each class.
_target_: rawsense.data.images.ImageFolder
path: null
size: 28         # pictures become grey squares of this side
invert: false    # true for dark objects on a light ground
validation: 0.1  # the shares cut from each class, unless FOLDER has train/, val/ and test/
test: 0.2
limit: null
