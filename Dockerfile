FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 BRIERPATCH_HOME=/tmp/brierpatch
WORKDIR /app

# On Linux, torch brings its own CUDA libraries, so one image serves the CPU and the GPU.
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt

COPY manage.py .
COPY competitions competitions
COPY config config
COPY scoring scoring
COPY templates templates
RUN chmod -R a+rX . && python -m compileall -q . && useradd --uid 10001 --create-home brierpatch

USER 10001
EXPOSE 8000
CMD ["gunicorn", "--config", "python:config.gunicorn", "--bind", "0.0.0.0:8000"]
