// Commands under test run as in a pipeline, whatever the developer's terminal asks for.
process.env.CI = 'true';
for (const name of ['NO_COLOR', 'FORCE_COLOR', 'COLUMNS']) delete process.env[name];
