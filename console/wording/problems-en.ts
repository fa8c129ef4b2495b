/** What to tell a person for each code with which the API, or the console itself, refuses. */
export const englishProblems = {
  no_connection:
    'Tallyset did not answer. Check your connection and try again. A repeat is never applied twice.',
  no_answer: 'Tallyset did not answer properly. Try again. A repeat is never applied twice.',
  redis_unavailable: 'The database is unavailable. Try again in a moment. A repeat is never applied twice.',
  s3_unavailable: 'File storage is unavailable. Try again in a moment.',
  job_not_started: 'The run could not be started. Try again in a moment.',
  queue_full: 'Too many runs are waiting. Try again in a minute.',
  upload_failed: 'The file did not arrive. Check your connection and choose it again.',
  invalid_api_key: 'Your session has ended. Sign in again.',
  missing_scope: 'Your role does not allow this. Ask your administrator.',

  wrong_password: 'The name or the password is wrong.',
  passwords_differ: 'The two new passwords are not the same.',
  too_many_attempts:
    'Too many passwords were tried. Wait 15 minutes, or ask your administrator for a new link.',
  invalid_invitation: 'This link has expired, or has been used. Ask your administrator for a new one.',
  unusable_name: 'A name needs letters or digits, and cannot hold / or ?.',
  person_exists: 'Someone already has this name. If they cannot sign in, make them a new link.',
  no_such_person: 'This person has been removed.',

  no_such_profile: 'There is no such profile. It may have been deleted.',
  no_such_difference: 'This difference is no longer in the ledger. A corrected file may have removed it.',
  already_cleared: 'A difference has cleared by itself in the meantime. Nothing was changed.',
  already_decided: 'Someone has already decided one of these. Nothing was changed.',
  not_proposed: 'A proposal has been withdrawn or decided in the meantime. Nothing was changed.',
  own_proposal: 'You proposed this, so someone else must approve it.',
  cannot_match: 'A match needs records of both sides, all in one currency, and takes no fee differences.',
  ledger_busy: 'A run is changing these differences. Nothing was changed. Try again in a moment.',
  export_too_large: 'That is too many rows for one export. Choose fewer days.',

  invalid_period: 'A period has from 1 to 366 days.',
  period_closed: 'The period is closed. An approver must reopen it first.',
  period_not_closed: 'This period is not closed. Someone may have reopened it.',
  still_closing: 'Closing is taking a while. Press the button again to keep waiting.',
};
