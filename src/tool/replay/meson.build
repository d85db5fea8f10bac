tool_sources += files(
  'caches.c', 'calibration.c', 'chain.c', 'drawing.c', 'entities.c', 'feed.c', 'jobs.c',
  'own_clock.c', 'percentile.c', 'player.c', 'recording.c', 'settle.c', 'thread_pool.c', 'timer.c',
  'command/child.c', 'command/command.c', 'command/protocol.c',
  'stream/queue.c', 'stream/rebuild.c', 'stream/stream.c',
)
