const UNITS = { day: 86_400, hour: 3_600, minute: 60 };

/** A length of time in the largest unit that divides it, such as "2 minutes". */
export function timeIn(language: string, seconds: number) {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => seconds % size === 0) ?? ["second", 1];
  return (seconds / size).toLocaleString(language, { style: "unit", unit, unitDisplay: "long" });
}
