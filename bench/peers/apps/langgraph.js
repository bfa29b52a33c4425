import { MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { ChatOpenAI } from '@langchain/openai';

const startUp = performance.now();

// The call shows that the contender is at work in this app.
const model = new ChatOpenAI({ model: 'small' });
const graph = new StateGraph(MessagesAnnotation)
  .addNode('answer', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
  .addEdge(START, 'answer')
  .compile();
await graph.invoke({ messages: ['Say hello.'] });
console.log(JSON.stringify({ langgraph: { startUp, operations: 1 } }));
