tool_sources += files(
  'caches.c', 'chain.c', 'drawing.c', 'jobs.c', 'own_clock.c', 'player.c', 'recording.c', 'thread_pool.c', 'stream/queue.c', 'stream/rebuild.c',
  'stream/stream.c',
)
