# Settings for `emolife synchrony --preset`: the defaults, and what a reader must know of the data.
note: Constructed data. The speech is real and acted, but nobody in it is conversing.
