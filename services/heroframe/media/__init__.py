"""The only reader of video: probing, decoding, colour, bars and cuts."""
