version: 1
toolkit: ["*tmdb*", "*themoviedb*"]
things:
  movie: film, cinema, flick, theater, theatre
  tv, series: television, tv, series, sitcom, episode, season, drama
  credit, cast, crew: actor, actress, star, starred, director, direct, played, role, cast, writer, producer, act, appear, lead
  person, people: actor, actress, director, celebrity, someone, somebody, born, birthday, age, older, biography
  image: poster, cover, artwork, look like, headshot, portrait
  popular, trending, top: most watched
  rating, rated, review: critic
  genre: kind of, type of, sort of, style
  upcoming: coming soon, coming up, coming out
  company: studio
