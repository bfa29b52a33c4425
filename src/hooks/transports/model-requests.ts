/** How many model requests the transports have begun. One that sees it grow under it is a wrapper around another. */
export const modelRequests = { count: 0 };
