// What to do about each code with which a run can fail. The console shows it, and so does a Chinese chat message.

const DOWNLOAD_AGAIN = 'Download it again, do not save it in Excel, and replace it.';
const ASK_ENGINEER = 'If the file is right, an engineer must change the profile.';
const UPLOAD_INSTEAD = 'You can also download the file yourself and upload it.';

export const englishFailures = {
  missing_source: 'A file is missing. Upload it, or mark its source as having had no trades.',
  missing_statement:
    'A bank statement before this day’s is missing. Upload it on its own day, and run that day.',
  empty_file: 'A file is empty. Replace it, or remove it and mark its source as having had no trades.',
  wrong_day: 'A file is for another day. Replace it with this day’s.',
  wrong_report:
    'A file is not the kind of report that this source needs. Replace it with the statement of trades.',
  control_failed: `A statement’s rows do not add up to its own total, so it is cut short or was edited. ${DOWNLOAD_AGAIN}`,
  damaged_key: `A spreadsheet has rounded the order numbers in a file. ${DOWNLOAD_AGAIN}`,
  malformed_row: `A row of a file is broken. ${DOWNLOAD_AGAIN}`,
  row_too_long: `A row of a file is broken. ${DOWNLOAD_AGAIN}`,
  bad_archive: 'A compressed file is damaged or has a password. Unpack it, and upload what is inside.',
  bad_encoding: `The text of a file cannot be read. ${DOWNLOAD_AGAIN}`,
  unsupported_file: 'This kind of file cannot be read. Upload the statement as CSV or XLSX.',
  no_header: 'No row of column names was found. Check that this is the right file.',
  missing_column: `A file lacks a column that is needed. Check that it is the right file, on the right side. ${ASK_ENGINEER}`,
  ambiguous_column: `Two columns of a file could mean the same thing. ${ASK_ENGINEER}`,
  ambiguous_sheet: 'A workbook has several sheets. Upload only the one that has the records.',
  missing_key: 'A row has no order number. Correct the row, and replace the file.',
  bad_amount: 'An amount cannot be read. Correct it, and replace the file.',
  ambiguous_amount: `It is not clear whether a comma in an amount marks thousands or decimals. ${ASK_ENGINEER}`,
  bad_currency: 'A currency cannot be read. Correct it, and replace the file.',
  bad_time: 'A date or time cannot be read. Correct it, and replace the file.',
  nothing_compared: `No record of this day was left to compare. Check that the files are of this day. ${ASK_ENGINEER}`,
  wrong_setting: `A setting of the profile does not fit a file. ${ASK_ENGINEER}`,
  profile_changed:
    'The profile changed after a program had sent its records. Ask an engineer to send them again.',
  total_row: 'A file has a row of totals among its records. Delete that row, and replace the file.',
  conflicting_input: 'A source has both a file and records from a program. Remove the file.',
  unexpected_input: 'A file belongs to no source of this profile. Ask an engineer to move or remove it.',
  input_too_large: 'The day is too large for one run. Check for a wrong file, and otherwise ask an engineer.',
  input_changed: 'A file changed during the run. Run the day again.',
  unfinished: 'The last run stopped halfway. Run the day again.',
  unrecorded:
    'The day has too many differences for the ledger. Check that both files are right, and of this day.',
  not_ready: 'The provider has not made this statement yet. It is tried again every hour.',
  download_damaged: `The download was damaged, and is tried again every hour. ${UPLOAD_INSTEAD}`,
  connection_unavailable: `The provider or database did not answer, and is tried again every hour. ${UPLOAD_INSTEAD}`,
  connection_refused: `The provider or database refused our credentials. Tell an engineer. ${UPLOAD_INSTEAD}`,
  bad_connection: `A connection is not set up correctly. Tell an engineer. ${UPLOAD_INSTEAD}`,
  day_refused: 'The provider cannot supply this day. Download the file yourself, and upload it.',
};

const DOWNLOAD_AGAIN_ZH = '请重新下载，不要用 Excel 另存，然后替换原文件。';
const ASK_ENGINEER_ZH = '如果文件无误，请工程师调整对账方案。';
const UPLOAD_INSTEAD_ZH = '您也可以自行下载文件并上传。';

export const chineseFailures: typeof englishFailures = {
  missing_source: '缺少文件。请上传，或将该来源标记为当日无交易。',
  missing_statement: '这一天之前缺少一份银行对账单。请在其所属日期上传并对账。',
  empty_file: '有文件是空的。请替换，或删除后将该来源标记为当日无交易。',
  wrong_day: '有文件不是这一天的，请替换为当日的文件。',
  wrong_report: '有文件不是该来源所需的账单类型，请替换为交易账单。',
  control_failed: `账单明细与其汇总数不符，文件可能不完整或被修改过。${DOWNLOAD_AGAIN_ZH}`,
  damaged_key: `文件中的订单号已被表格软件改写。${DOWNLOAD_AGAIN_ZH}`,
  malformed_row: `文件中有一行格式损坏。${DOWNLOAD_AGAIN_ZH}`,
  row_too_long: `文件中有一行格式损坏。${DOWNLOAD_AGAIN_ZH}`,
  bad_archive: '压缩包已损坏或设有密码。请解压后上传其中的文件。',
  bad_encoding: `无法识别文件的文字编码。${DOWNLOAD_AGAIN_ZH}`,
  unsupported_file: '不支持此类文件，请上传 CSV 或 XLSX 格式的账单。',
  no_header: '找不到表头行，请确认文件是否正确。',
  missing_column: `文件缺少必需的列。请确认文件正确，且没有把我方和对方传反。${ASK_ENGINEER_ZH}`,
  ambiguous_column: `文件中有两列含义可能相同。${ASK_ENGINEER_ZH}`,
  ambiguous_sheet: '工作簿含有多个工作表，请只上传含明细的那一个。',
  missing_key: '有一行没有订单号。请更正后替换文件。',
  bad_amount: '有金额无法识别。请更正后替换文件。',
  ambiguous_amount: `无法判断金额中的逗号是千分位还是小数点。${ASK_ENGINEER_ZH}`,
  bad_currency: '有币种无法识别。请更正后替换文件。',
  bad_time: '有日期或时间无法识别。请更正后替换文件。',
  nothing_compared: `没有可核对的当日记录，请确认文件是这一天的。${ASK_ENGINEER_ZH}`,
  wrong_setting: `对账方案中有设置与文件不符。${ASK_ENGINEER_ZH}`,
  profile_changed: '程序推送记录之后，对账方案有改动。请工程师重新推送。',
  total_row: '明细中混有合计行。请删除该行后替换文件。',
  conflicting_input: '同一来源既有文件，又有程序推送的记录。请删除该文件。',
  unexpected_input: '有文件不属于此对账方案的任何来源，请工程师移走或删除。',
  input_too_large: '当日数据量超过单次对账上限。请检查是否传错文件，否则请联系工程师。',
  input_changed: '对账期间文件发生了变化，请重新对账。',
  unfinished: '上次对账中途停止，请重新对账。',
  unrecorded: '当日差异过多，未能记入台账。请确认双方文件正确，且都是当日的。',
  not_ready: '支付机构尚未生成这份账单，系统每小时会自动重试。',
  download_damaged: `下载的账单已损坏，系统每小时会自动重试。${UPLOAD_INSTEAD_ZH}`,
  connection_unavailable: `支付机构或数据库没有响应，系统每小时会自动重试。${UPLOAD_INSTEAD_ZH}`,
  connection_refused: `支付机构或数据库拒绝了我方凭证，请通知工程师。${UPLOAD_INSTEAD_ZH}`,
  bad_connection: `数据连接配置有误，请通知工程师。${UPLOAD_INSTEAD_ZH}`,
  day_refused: '支付机构无法提供这一天的账单。请自行下载并上传。',
};
