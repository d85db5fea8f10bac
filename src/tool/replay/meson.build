tool_sources += files(
  'caches.c', 'calibration.c', 'entities.c', 'percentile.c', 'timer.c',
  'settle.c', 'command/child.c', 'command/command.c', 'command/protocol.c',
  'chain.c', 'drawing.c', 'jobs.c', 'own_clock.c', 'player.c', 'recording.c', 'thread_pool.c', 'stream/queue.c', 'stream/rebuild.c',
  'stream/stream.c',
)
