// `npm run dev`: the real command line, with the pages compiled on demand and reloaded as they are edited.
Object.assign(process.env, { NODE_ENV: 'development' });
await import('@/server/cli/main');

export {};
