'use client';

import { Monitor, Moon, Sun } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { THEME_COOKIE, type Theme } from './theme';

const ICONS = { system: Monitor, light: Sun, dark: Moon };
const NEXT = { system: 'light', light: 'dark', dark: 'system' } as const;
const YEAR_IN_SECONDS = 365 * 24 * 3600;

function applyTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  document.cookie = `${THEME_COOKIE}=${theme}; path=/; max-age=${YEAR_IN_SECONDS}; samesite=lax`;
}

export function ThemeToggle({ initial }: { initial: Theme }): ReactNode {
  const [theme, setTheme] = useState(initial);
  const next = NEXT[theme];
  return (
    <Button
      variant="ghost"
      icon={ICONS[theme]}
      aria-label={`Theme: ${theme}. Switch to ${next}`}
      onClick={() => {
        setTheme(next);
        applyTheme(next);
      }}
    />
  );
}
