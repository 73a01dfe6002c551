export const THEME_COOKIE = 'trustmap-theme';

export type Theme = 'system' | 'light' | 'dark';

export const themeNamed = (name: string | undefined): Theme => (name === 'light' || name === 'dark' ? name : 'system');
