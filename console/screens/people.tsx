import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { MAX_NAME_LENGTH } from '../../functions/reconcile/people/limits.ts';
import type { Person } from '../../functions/reconcile/people/people.ts';
import { ROLES, type Role } from '../../functions/reconcile/people/roles.ts';
import { ApiError, api, listAll, type Reply } from '../api.ts';
import { Badge } from '../components/badges.tsx';
import { Dialog, Field, FormDialog } from '../components/forms.tsx';
import { Heading } from '../components/heading.tsx';
import { Loaded, type Outcome, OutcomeMessage } from '../components/states.tsx';
import { formatInstant } from '../dates.ts';
import { useLoad } from '../hooks.ts';
import { useSession } from '../session.ts';
import { t } from '../wording/index.ts';

type Invitation = Reply<'invitePerson'> & { name: string };
type Task =
  | { step: 'invite' }
  | { step: 'changeRole' | 'renewLink' | 'remove'; person: Person }
  | { step: 'showLink'; invitation: Invitation };

function RoleField({ chosen }: { chosen: Role }): VNode {
  return (
    <fieldset class="choices">
      <legend>{t.people.role}</legend>
      {ROLES.map((role) => (
        <label key={role}>
          <input type="radio" name="role" value={role} defaultChecked={role === chosen} />
          <span>
            {t.roles[role]}
            <small>{t.roleDescriptions[role]}</small>
          </span>
        </label>
      ))}
    </fieldset>
  );
}

function LinkDialog({ invitation, onClose }: { invitation: Invitation; onClose: () => void }): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);
  // The administrator's own address for the console is one that is known to work.
  const url = `${location.origin}/console#/invitation/${invitation.token}`;

  function copy(): void {
    input.current!.select();
    // Without HTTPS there is no clipboard, and the link is left selected for copying by hand.
    navigator.clipboard?.writeText(url).then(
      () => setCopied(true),
      () => setCopied(false),
    );
  }

  return (
    <Dialog title={t.people.linkTitle(invitation.name)} onClose={onClose}>
      <p>{t.people.linkExplanation(formatInstant(invitation.expiresAt))}</p>
      <Field label={t.people.link}>
        <input ref={input} value={url} readOnly onFocus={({ currentTarget }) => currentTarget.select()} />
      </Field>
      <div class="buttons">
        <button type="button" class="primary" onClick={copy} autofocus>
          {isCopied ? t.people.copied : t.people.copy}
        </button>
        <button type="button" onClick={onClose}>
          {t.done}
        </button>
      </div>
    </Dialog>
  );
}

type TaskProps = { task: Task; onNext: (task?: Task, message?: string) => void };

function TaskDialog({ task, onNext }: TaskProps): VNode {
  const onClose = (): void => onNext();
  const showLink = async (name: string): Promise<void> =>
    onNext({ step: 'showLink', invitation: { ...(await api.invitePerson({ name })), name } });

  async function invite({ name = '', role }: Record<string, string>): Promise<void> {
    // No address can hold these, so the API would never see the name.
    if (/[/?]|^\s*\.{0,2}\s*$/.test(name)) throw new ApiError('unusable_name');
    await api.putPerson({ name: name.trim(), role: role as Role, onlyNew: true });
    await showLink(name.trim());
  }

  if (task.step === 'showLink') return <LinkDialog invitation={task.invitation} onClose={onClose} />;
  if (task.step === 'invite') {
    return (
      <FormDialog title={t.people.invite} submitLabel={t.people.makeLink} onSubmit={invite} onClose={onClose}>
        <Field label={t.signIn.name} hint={t.people.nameHint}>
          <input name="name" maxLength={MAX_NAME_LENGTH} autocomplete="off" required autofocus />
        </Field>
        <RoleField chosen="resolver" />
      </FormDialog>
    );
  }

  const { name, role } = task.person;
  const dialog = { title: t.people.titles[task.step](name), submitLabel: t.people[task.step], onClose };
  if (task.step === 'renewLink') {
    return (
      <FormDialog {...dialog} onSubmit={() => showLink(name)}>
        <p>{t.people.renewExplanation}</p>
      </FormDialog>
    );
  }
  if (task.step === 'remove') {
    const remove = () => api.deletePerson({ name }).then(() => onNext(undefined, t.people.removed(name)));
    return (
      <FormDialog {...dialog} look="danger" onSubmit={remove}>
        <p>{t.people.removeExplanation}</p>
      </FormDialog>
    );
  }
  const changeRole = (fields: Record<string, string>) =>
    api
      .putPerson({ name, role: fields.role as Role })
      .then(() => onNext(undefined, t.people.roleChanged(name)));
  return (
    <FormDialog {...dialog} onSubmit={changeRole}>
      <RoleField chosen={role} />
    </FormDialog>
  );
}

function PersonRow({ person, onTask }: { person: Person; onTask: (task: Task) => void }): VNode {
  const { name, role, signedInAt, invitationExpiresAt, invitedBy, hasPassword } = person;
  const isSelf = useSession().name === name;
  const steps = isSelf ? (['renewLink'] as const) : (['changeRole', 'renewLink', 'remove'] as const);
  return (
    <tr>
      <th scope="row">
        {name} {isSelf && <Badge tone="grey">{t.people.you}</Badge>}
        {invitedBy && <small>{t.people.invitedBy(invitedBy)}</small>}
      </th>
      <td data-label={t.people.role}>{t.roles[role]}</td>
      <td data-label={t.people.lastSignIn}>
        <span>
          {signedInAt ? formatInstant(signedInAt) : t.people.never}{' '}
          {invitationExpiresAt && <Badge tone="blue">{t.people.linkUnused}</Badge>}
          {!invitationExpiresAt && !hasPassword && <Badge tone="amber">{t.people.noPassword}</Badge>}
        </span>
      </td>
      <td>
        <div class="buttons at-end">
          {steps.map((step) => (
            <button key={step} type="button" onClick={() => onTask({ step, person })}>
              {t.people[step]}
            </button>
          ))}
        </div>
      </td>
    </tr>
  );
}

export function PeopleScreen(): VNode {
  const people = useLoad(() => listAll(api.listPeople), []);
  const [task, setTask] = useState<Task>();
  const [outcome, setOutcome] = useState<Outcome>();

  function showTask(next?: Task, message?: string): void {
    setTask(next);
    setOutcome(message ? { tone: 'green', text: message } : undefined);
  }

  return (
    <>
      <Heading title={t.navigation.people}>
        {people.data && (
          <button type="button" class="primary" onClick={() => showTask({ step: 'invite' })}>
            {t.people.invite}
          </button>
        )}
      </Heading>
      <OutcomeMessage outcome={outcome} />
      <Loaded from={people}>
        {(items) => (
          <section class="card">
            <table class="labelled people">
              <thead>
                <tr>
                  <th>{t.signIn.name}</th>
                  <th>{t.people.role}</th>
                  <th>{t.people.lastSignIn}</th>
                  <th>
                    <span class="hidden">{t.people.actions}</span>
                  </th>
                </tr>
              </thead>
              <tbody>
                {items.map((person) => (
                  <PersonRow key={person.name} person={person} onTask={showTask} />
                ))}
              </tbody>
            </table>
          </section>
        )}
      </Loaded>
      {task && <TaskDialog key={task.step} task={task} onNext={showTask} />}
    </>
  );
}
