// The shop with an OpenTelemetry SDK that keeps everything in memory, and a route that shows it.
import { metrics } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { z } from 'zod';
import { defineRoute, registerSagas } from '../../src/index.ts';
import { shop } from '../../src/shop/index.ts';

class Reader extends MetricReader {
  protected async onShutdown() {}
  protected async onForceFlush() {}
}

const [exporter, reader] = [new InMemorySpanExporter(), new Reader()];
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));

const telemetry = defineRoute({
  name: 'Telemetry',
  summary: 'What has been recorded.',
  method: 'GET',
  path: 'telemetry',
  access: 'key',
  answer: z.unknown(),
  async handle() {
    const spans = exporter
      .getFinishedSpans()
      .map((span) => ({ name: span.name, traceId: span.spanContext().traceId, ...span.attributes }));
    const counters = (await reader.collect()).resourceMetrics.scopeMetrics
      .flatMap((scope) => scope.metrics)
      .flatMap(({ descriptor, dataPoints }) =>
        dataPoints.map(({ attributes, value }) => ({ name: descriptor.name, value, ...attributes })),
      );
    return { body: { spans, counters } };
  },
});

registerSagas({ ...shop, routes: [telemetry] });
