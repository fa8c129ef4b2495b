import type { englishProblems } from './problems-en.ts';

export const chineseProblems: typeof englishProblems = {
  no_connection: '无法连接 Tallyset。请检查网络后重试，重复提交不会重复生效。',
  no_answer: 'Tallyset 未正常响应。请重试，重复提交不会重复生效。',
  redis_unavailable: '数据库暂时不可用。请稍后重试，重复提交不会重复生效。',
  s3_unavailable: '文件存储暂时不可用，请稍后重试。',
  job_not_started: '对账任务未能启动，请稍后重试。',
  queue_full: '排队的对账任务过多，请一分钟后重试。',
  upload_failed: '文件上传失败。请检查网络后重新选择文件。',
  invalid_api_key: '登录已失效，请重新登录。',
  missing_scope: '您的角色没有此权限，请联系管理员。',

  wrong_password: '账号或密码不正确。',
  passwords_differ: '两次输入的新密码不一致。',
  too_many_attempts: '尝试次数过多。请等待 15 分钟，或请管理员重新生成链接。',
  invalid_invitation: '此链接已过期或已被使用，请联系管理员重新生成。',
  unusable_name: '姓名须包含文字或数字，且不能含有 / 或 ?。',
  person_exists: '已有同名成员。如对方无法登录，请为其重新生成链接。',
  no_such_person: '该成员已被移除。',

  no_such_profile: '没有此对账方案，它可能已被删除。',
  no_such_difference: '台账中已没有这笔差异，可能是更正后的文件消除了它。',
  already_cleared: '其中有差异已自动核销，本次未做任何更改。',
  already_decided: '其中有差异已被他人处理，本次未做任何更改。',
  not_proposed: '其中有申请已被撤回或处理，本次未做任何更改。',
  own_proposal: '这是您提交的申请，须由他人审批。',
  cannot_match: '手工勾对须同时包含双方的记录、币种一致，且不含手续费差异。',
  ledger_busy: '对账任务正在更新这些差异，本次未做任何更改。请稍后重试。',
  export_too_large: '行数超过单次导出上限，请缩小日期范围。',

  invalid_period: '期间须为 1 至 366 天。',
  period_closed: '该期间已结账，须先由审批人反结账。',
  period_not_closed: '该期间未结账，可能已被他人反结账。',
  still_closing: '结账仍在进行，请再次点击按钮继续等待。',
};
