import { ingest } from './jobs.js';

const documents = ['lease', 'invoice', 'minutes', 'contract', 'report'].map((id) => ({
  id,
  receivedAt: new Date('2026-03-02'),
  pages: [`The first page of the ${id}.`, `The second page of the ${id}.`],
}));

for (const document of documents) {
  try {
    await ingest(document, { id: document.id });
    console.log(`${document.id}: done`);
  } catch (error) {
    console.log(`${document.id}: kept for later (${error.constructor.name})`);
  }
}
