# A simulated hydrophone that hears the data set's test sounds in turn.
_target_: lofar.devices.SimulatedSonar
hold: null        # seconds for each target; null for two pictures
realtime: false   # deliver the sound at its own pace
