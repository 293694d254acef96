/** What the card says of the step on show. The other side is `card` in web/lesson.py. */
type Place = {
  lesson: string;
  title: string;
  step: number;
  /** One for each step, empty where it asks nothing. */
  questions: string[];
  /** The round that the words are about. */
  round: number | null;
  answer: Prediction | null;
  /** The chart that has the answer to the open question. */
  covered: string;
  is_end: boolean;
};

/** `given` is empty if the student asked to be shown. */
type Prediction = { given: string; right: string };

/** What a browser remembers of one lesson. */
type LessonProgress = {
  title: string;
  questions: string[];
  /** The furthest step seen. */
  step: number;
  isFinished: boolean;
  /** When it was last opened, in milliseconds. */
  seen: number;
  /** By step. */
  answers: Record<string, Prediction & { time: string }>;
};

type CourseProgress = { student: string; lessons: Record<string, LessonProgress> };
