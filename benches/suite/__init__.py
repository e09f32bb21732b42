"""The benchmarks that `benches/run` runs. They need Linux, GNU time and ffmpeg."""
