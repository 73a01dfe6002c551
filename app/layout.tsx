import { GeistMono } from 'geist/font/mono';
import { GeistSans } from 'geist/font/sans';
import type { Metadata } from 'next';
import { cookies } from 'next/headers';
import type { ReactNode } from 'react';
import { Providers } from '@/components/data/providers';
import { Shell } from '@/components/shell/shell';
import { THEME_COOKIE, themeNamed } from '@/components/shell/theme';
import './globals.css';

export const metadata: Metadata = { title: { default: 'trustmap', template: '%s · trustmap' } };

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  // A cookie lets the first paint have the right theme without an inline script.
  const theme = themeNamed((await cookies()).get(THEME_COOKIE)?.value);
  return (
    <html lang="en" data-theme={theme} className={`${GeistSans.variable} ${GeistMono.variable}`}>
      <body className="bg-canvas font-sans text-sm text-ink antialiased print:bg-surface">
        <Providers>
          <Shell theme={theme}>{children}</Shell>
        </Providers>
      </body>
    </html>
  );
}
