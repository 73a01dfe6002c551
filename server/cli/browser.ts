import { spawn } from 'node:child_process';

function opener(): string | undefined {
  if (process.platform === 'darwin') return 'open';
  if (process.platform === 'win32') return 'explorer';
  return process.env.DISPLAY || process.env.WAYLAND_DISPLAY ? 'xdg-open' : undefined;
}

/** Opens the page if a person is sitting at a desktop. A failure is no loss, since the address is printed too. */
export function openBrowser(url: string): void {
  const program = process.stderr.isTTY ? opener() : undefined;
  if (!program) return;
  spawn(program, [url], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
}
