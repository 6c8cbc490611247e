# What jobs that read a user's files add.
input: null         # a file or a folder
input_kind: null    # what the files show, where a system reads several kinds
input_rate: null    # samples a second, where the file does not say
input_channel: null # the signal's channel, by name or by number from 0
input_synch: null   # the synch line's channel, or "none"
labels: null        # a CSV of labels to score against
