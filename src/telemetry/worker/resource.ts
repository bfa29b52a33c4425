import {
  defaultResource,
  detectResources,
  envDetector,
  hostDetector,
  osDetector,
  resourceFromAttributes,
  type Resource,
  type ResourceDetector,
} from '@opentelemetry/resources';
import { listVariable } from '../environment.js';

/** OpenTelemetry's own would export the command line, where keys are often found. */
const processDetector: ResourceDetector = {
  detect: () => ({
    attributes: {
      'process.pid': process.pid,
      'process.runtime.name': 'nodejs',
      'process.runtime.version': process.versions.node,
    },
  }),
};

const DETECTORS = { host: hostDetector, os: osDetector, process: processDetector, env: envDetector };
const DEFAULT_DETECTORS = ['host', 'process', 'env'];

export async function describeProcess(instanceId: string): Promise<Resource> {
  const named = listVariable('OTEL_NODE_RESOURCE_DETECTORS');
  const wanted = named.length > 0 ? named : DEFAULT_DETECTORS;
  const detectors = Object.entries(DETECTORS)
    .filter(([name]) => wanted.includes(name) || wanted.includes('all'))
    .map(([, detector]) => detector);
  const resource = defaultResource()
    .merge(resourceFromAttributes({ 'service.instance.id': instanceId }))
    .merge(detectResources({ detectors }));
  await resource.waitForAsyncAttributes?.();
  return resource;
}
