version: 1
toolkit: "*spotify*"
things:
  album: collection, record
  track, song: song, tune, track, music
  artist: singer, band, musician, rapper, composer
  playlist: mix, mixtape
  playback, player: play, playing, listen, pause, put on
  volume: louder, quieter, turn * up, turn * down
