import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Overview } from '../../client/client.ts';
import { DecisionDialog } from '../deciding/dialog.tsx';
import { JobCards } from '../deciding/job-cards.tsx';
import { useLive } from '../live.ts';
import { linkTo, place } from '../place.ts';
import { FaultsNotice } from '../playground/faults.tsx';
import { PlaygroundPage } from '../playground/playground-page.tsx';
import { FindPage } from '../reports/find-page.tsx';
import { GroupPage } from '../reports/group-page.tsx';
import { GroupsPage } from '../reports/groups-page.tsx';
import { ReportPage } from '../reports/report-page.tsx';
import { SagaPage } from '../sagas/saga-page.tsx';
import { SagasPage } from '../sagas/sagas-page.tsx';
import { hasStatus } from '../session.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { Header } from './header.tsx';
import { KeyForm } from './key-form.tsx';

export function App(): VNode {
  const { data, error } = useLive('overview', (client) => client.overview(), 5000);
  const main = useRef<HTMLElement>(null);
  const { path, query } = place.value;

  // As on a page load, the keyboard and the eye start from the top of the new page.
  useEffect(() => main.current?.focus({ preventScroll: true }), [path.join('/'), query.group]);
  useEffect(() => scrollTo(0, 0), [place.value]);

  return (
    <>
      <Header overview={data} />
      <main ref={main} tabIndex={-1} class="stack">
        {hasStatus(error, 401) ? (
          <KeyForm refusal={error} />
        ) : (
          // Once there is a page, it tells of trouble itself.
          <Loaded live={data ? { data } : { error }}>
            {(overview) => (
              <>
                {overview.faults && path[0] !== 'playground' && <FaultsNotice />}
                <Page overview={overview} />
              </>
            )}
          </Loaded>
        )}
      </main>
      <JobCards />
      <DecisionDialog signedIn={data?.signedIn} />
    </>
  );
}

function Page({ overview }: { overview: Overview }): VNode {
  const { path, query } = place.value;
  const [section = 'reports', first, second] = path;
  const names = overview.sagas.map(({ name }) => name);
  if (section === 'reports' && first) return <ReportPage id={first} />;
  if (section === 'reports' && query.group) return <GroupPage key={query.group} group={query.group} />;
  if (section === 'reports') return <GroupsPage hasPlayground={overview.faults} />;
  if (section === 'sagas' && first && second) return <SagaPage key={second} name={first} id={second} />;
  if (section === 'sagas') return <SagasPage names={names} />;
  if (section === 'find' && query.id) return <FindPage key={query.id} id={query.id} names={names} />;
  if (section === 'playground' && overview.faults) return <PlaygroundPage sagas={overview.sagas} />;
  return (
    <Empty title="No such page">
      Go to the <a href={linkTo(['reports'])}>reports</a>.
    </Empty>
  );
}
