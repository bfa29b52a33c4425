// Wires the hooks to tracking, tracking to detection, and both to the outputs.
import { Detector } from '../detection/detector.js';
import type { WatchEvent } from '../events/events.js';
import { activeRuntime, type Runtime, setActiveRuntime } from '../events/runtime.js';
import { hookAiSdk } from '../hooks/frameworks/ai-sdk.js';
import { hookBundledFrameworks } from '../hooks/frameworks/bundled.js';
import { MODULE_PATCHES } from '../hooks/module-patches.js';
import { hookModules } from '../hooks/modules/install.js';
import { type Undo, undoAll } from '../hooks/patch.js';
import { hookProcess } from '../hooks/process.js';
import { hookSignals } from '../hooks/signals.js';
import { hookFetch } from '../hooks/transports/fetch.js';
import { hookHttp } from '../hooks/transports/http.js';
import { hookHttp2 } from '../hooks/transports/http2.js';
import { guarded } from '../platform/guard.js';
import { requireLazily } from '../platform/require.js';
import { reportOnce, writeStderr } from '../platform/terminal.js';
import type { Protection } from '../protection/start.js';
import { createAnomalyLines } from '../report/anomaly-lines.js';
import { createExitSummary } from '../report/exit-summary.js';
import { createLogOutput } from '../report/log/log-output.js';
import { currentSettings, startupSettings, stopTheStart } from '../settings/current.js';
import type { Settings } from '../settings/settings.js';
import { OUTPUT } from '../telemetry/identity.js';
import { forwardingOutput, forwardsToMainThread, receiveFromThreads } from '../telemetry/threads.js';
import { currentScope } from '../tracking/context.js';
import { callBehind, rejectionUnhandled } from '../tracking/error-links.js';
import { setProtection } from '../tracking/gate.js';
import { setListener } from '../tracking/ledger.js';
import { openProbe, openScope, runToEnd } from '../tracking/run-scope.js';
import { endEverything, endWaitingCalls } from '../tracking/shutdown.js';
import { stopSweeping, sweepWithin } from '../tracking/sweeper.js';
import { Outputs } from './outputs.js';

const { isMainThread } = process.getBuiltinModule('node:worker_threads');

/** Starts watching this thread, unless a copy of the package already does or the settings say not to. */
export function startRuntime(): Runtime | undefined {
  const running = activeRuntime();
  if (running) return running;
  const atStart = startupSettings();
  if (atStart.disabled) return undefined;

  const protection = atStart.protect ? startProtection(atStart) : undefined;
  setProtection(protection);
  const outputs = new Outputs();
  const detector = new Detector(
    () => currentSettings().ignore,
    (anomaly) => outputs.write(anomaly),
  );
  const undos: Undo[] = [() => setActiveRuntime(undefined), () => setListener(), () => setProtection(), stopSweeping];
  const stop = undoAll(undos);
  // In an app's worker thread, the main thread's outputs serve.
  const forwarder = forwardsToMainThread() ? forwardingOutput() : undefined;
  outputs.set(OUTPUT, forwarder);
  let watching: boolean | undefined;
  let prepared = false;

  /** The first event: by now the app has loaded its `.env` file. */
  function awake(): boolean {
    if (watching !== undefined) return watching;
    const settings = currentSettings();
    watching = !settings.disabled;
    if (!watching) return (stop(), false);
    reportLateSettings(atStart, settings);
    if (!forwarder || outputs.get(OUTPUT) !== forwarder) addLocalOutputs(outputs, settings);
    sweepWithin(Math.min(settings.stallMs, settings.stuckMs));
    if (isMainThread) undos.push(hookSignals(() => end(false)));
    return true;
  }

  function end(drained: boolean): void {
    threads?.drain();
    if (watching) guarded('the last sweep', endEverything)(drained);
    protection?.review();
    setListener();
    outputs.tell('close');
  }

  function record(event: WatchEvent): void {
    outputs.write(event);
    if (event.type === 'attempt') detector.attempt(event);
    else if (event.type === 'call') detector.call(event);
  }

  function activate<T>(scopeId: number, work: () => T): T {
    return outputs.activator?.activate ? outputs.activator.activate(scopeId, work) : work();
  }

  setListener({
    activate,
    begin(what) {
      if (!awake()) return false;
      if (what === 'request' && !prepared) {
        prepared = true;
        outputs.tell('prepare');
      }
      return true;
    },
    event: guarded('detection', record),
    observation: guarded('detection', (observation) => detector.observation(observation)),
  });

  const runtime: Runtime = {
    runScope(kind, name, { priority, stuckMs }, work) {
      const scope = safelyOpenScope({ kind, name, priority, stuckMs });
      return scope ? activate(scope.id, () => runToEnd(scope, work)) : work();
    },
    place: () => currentScope()?.place ?? {},
    probe: openProbe,
    callBehind: guarded('reading an error', callBehind),
    acquire: protection?.acquire,
    emit: (event) => void (awake() && outputs.write(event)),
    setOutput: (name, output) => outputs.set(name, output),
    hasOutput: (name) => outputs.has(name),
    flush() {
      threads?.drain();
      guarded('the flush', endWaitingCalls)();
      return outputs.flush();
    },
    stop,
  };
  const threads = isMainThread ? receiveFromThreads(runtime) : undefined;
  if (threads) undos.push(threads.stop);
  setActiveRuntime(runtime);
  undos.push(
    hookFetch(),
    hookHttp(),
    hookHttp2(),
    hookModules(MODULE_PATCHES),
    hookAiSdk(),
    hookBundledFrameworks(),
    hookProcess({ unhandledRejection: rejectionUnhandled, ending: end }),
  );
  return runtime;
}

/** An app that asked for protection must not run without it. */
function startProtection(settings: Settings): Protection {
  let start: typeof import('../protection/start.js');
  try {
    start = requireLazily('../protection/start.js');
  } catch {
    stopTheStart('protection cannot be loaded. Keep ratewatch out of your bundle (mark it external).');
  }
  try {
    return start.startProtection(settings);
  } catch (error) {
    if (error instanceof Error && error.name === 'StoreError') stopTheStart(error.message);
    throw error;
  }
}

const safelyOpenScope = guarded('a scope', openScope);

function addLocalOutputs(outputs: Outputs, settings: Settings): void {
  if (settings.log) outputs.set('log', createLogOutput(settings.log));
  if (settings.quiet) return;
  outputs.set('lines', createAnomalyLines(writeStderr));
  outputs.set(
    'summary',
    createExitSummary(() => !outputs.has(OUTPUT)),
  );
}

function reportLateSettings(atStart: Settings, settings: Settings): void {
  if (settings.protect === atStart.protect) return;
  reportOnce(
    'late protection',
    'RATEWATCH_PROTECT was set after the start, too late to apply. Set it in the environment, with --env-file, or in ratewatch.yaml.',
  );
}
