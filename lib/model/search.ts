/** The longest text that the search box takes: room for a log line with a long list of SANs. */
export const MAX_SEARCH_LENGTH = 8000;
