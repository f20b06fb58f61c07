// Times graphile-worker, with batching, on 50,000 waiting jobs that do nothing: the peer of the `drain` benchmark.
// Usage: npm install --prefix DIR graphile-worker@0.17.3
//        NODE_PATH=DIR/node_modules tests/with_servers node tests/bench/graphile_worker.cjs
const { Logger, makeWorkerUtils, run } = require('graphile-worker');

const count = 50000;
const connectionString = `postgresql://postgres@127.0.0.1:${process.env.PAYDESK_TEST_POSTGRESQL_PORT}/postgres`;
const logger = new Logger(() => () => {});

(async () => {
  const utils = await makeWorkerUtils({ connectionString, logger });
  await utils.migrate();
  const query = (sql) => utils.withPgClient((client) => client.query(sql));
  await query(`SELECT graphile_worker.add_jobs(ARRAY(SELECT ('nothing', json_build_object('n', n), NULL, NULL, NULL, NULL,
    NULL, NULL)::graphile_worker.job_spec FROM generate_series(1, ${count}) n)); ANALYZE`);

  let handled = 0;
  const began = performance.now();
  const worker = { concurrentJobs: 24, maxPoolSize: 25, localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 };
  const runner = await run({ connectionString, logger, preset: { worker }, taskList: { nothing: () => { handled += 1; } } });
  while (handled < count || (await query('SELECT 1 FROM graphile_worker._private_jobs LIMIT 1')).rowCount > 0) {
    await new Promise((resolve) => { setTimeout(resolve, 5); });
  }
  console.log(`${Math.round(count / (performance.now() - began) * 1000)} jobs a second`);
  await runner.stop();
  await utils.release();
})();
