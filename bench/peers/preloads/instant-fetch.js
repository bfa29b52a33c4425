// Loaded before a contender, so that what it adds to fetch is not lost in the cost of a real request.
const response = new Response(null, { status: 204 });
globalThis.fetch = async () => response;
